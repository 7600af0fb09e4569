"""The fetch stage: a fetch list into `content` and `fetcher_output`, politely."""
