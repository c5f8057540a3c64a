"""`tabkernel replay --rows`: a skill once for each row of a file."""
