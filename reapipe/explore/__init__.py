"""Asking the live application: to measure a copy against it, and to settle the copy's doubts."""
