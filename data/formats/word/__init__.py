"""Word documents (.docx and its relatives), translated in place."""
