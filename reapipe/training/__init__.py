"""Evaluating and training agents: batch rollouts, Ray, a client for a server, and the trainers' adapters."""
