"""From files to an encoded corpus."""
