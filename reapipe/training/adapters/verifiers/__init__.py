"""A bundle's tasks as a verifiers taskset. verifiers runs `toolset` as a program, so this module imports nothing."""
