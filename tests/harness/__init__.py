"""What the command-line and screen tests share."""
