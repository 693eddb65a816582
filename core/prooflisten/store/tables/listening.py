"""How far a chapter has been listened to."""
