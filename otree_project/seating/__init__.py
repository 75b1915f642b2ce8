"""Who sits where: creating a session, and changing a seat's occupant."""
