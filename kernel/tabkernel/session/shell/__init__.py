"""What `tabkernel run` does. Its words are parsed in the session, to keep the command light."""
