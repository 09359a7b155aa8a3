"""Text in memory: sentences, links between their words, and tokenising."""
