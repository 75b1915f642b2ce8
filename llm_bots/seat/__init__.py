"""What plays a seat: the prompt, the reply and the memory between them."""
