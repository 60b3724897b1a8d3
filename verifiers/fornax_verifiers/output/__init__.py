"""What a test runner or a checker printed, read by its shape."""
