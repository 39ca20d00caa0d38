"""Things as individuals: their ids, speeds and names, and which of them are company."""
