"""Subtitles. `srt` and `webvtt` find a file's cues; the other modules translate cues of either format."""
