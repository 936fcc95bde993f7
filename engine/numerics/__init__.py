"""The kernel decorator, fast and circular maths, random numbers and statistics."""
