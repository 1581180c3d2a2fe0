"""Devices, batches and the garbage collector."""
