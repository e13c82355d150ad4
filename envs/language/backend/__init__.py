"""Turns a linked program into machine code."""
