"""Results as tables, pages and plots, with users' text made safe to show."""
