"""Pull requests on GitHub, GitLab and Gitea: one interface, and a small module for each."""
