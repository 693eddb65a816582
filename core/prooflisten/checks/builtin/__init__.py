"""Every check in this folder is found by the registry. A new one needs no other change."""
