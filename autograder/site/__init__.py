"""What the site stores and how it queues its judging. The pages are in `web.site`."""
