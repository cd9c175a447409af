"""The model file: `codec` turns objects into JSON and arrays, and `container` zips those."""
