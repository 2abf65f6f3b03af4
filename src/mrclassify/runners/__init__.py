"""Where jobs run: this machine's cores, mrjob's test runners, or a cluster."""
