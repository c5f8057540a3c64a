"""What is stored in the home folder and the workspace, for sessions and their clients."""
