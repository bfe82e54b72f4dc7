"""What a campaign tested and found, for people and for programs: terminal, JSON, Markdown, HTML and JUnit."""
