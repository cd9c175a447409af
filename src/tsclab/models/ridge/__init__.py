"""The ridge classifier in which every model with thousands of features ends."""
