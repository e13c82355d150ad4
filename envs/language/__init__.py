"""The rules language: a game written as a page of rules, and compiled to machine code."""
