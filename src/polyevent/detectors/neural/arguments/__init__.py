"""An event's arguments and attributes, from the word states that its trigger was found with."""
