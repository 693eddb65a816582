"""Text defects: each difference from the manuscript is a suspicion, which the evidence confirms or clears."""
