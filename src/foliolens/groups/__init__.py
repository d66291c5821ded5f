"""What belongs together, for any analysis: candidates, judged pairs, groups, and people's decisions."""
