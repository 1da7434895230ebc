"""The exception type of Siyaq's public interface."""


class SiyaqError(ValueError):
    """Raised for invalid user input or configuration, with a one-line message on the cause."""
