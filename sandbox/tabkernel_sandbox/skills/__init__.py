"""The parts of compiling and replaying that need a cell's own code and variables."""
