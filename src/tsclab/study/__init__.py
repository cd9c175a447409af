"""The validated specification of a study."""
