"""The client interface, with private, named and gateway sessions behind it."""
