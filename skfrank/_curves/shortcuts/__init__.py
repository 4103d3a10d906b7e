"""The fast engine: all prefixes in one pass, with the predictions of refitting.

To add a shortcut, write a `protocol.Shortcut` in a file of its own, and add it to `registry`.
"""
