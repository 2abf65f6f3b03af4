"""What a user can choose, declared once for the command line, the jobs and the API."""
