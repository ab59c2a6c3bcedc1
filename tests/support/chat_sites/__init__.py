"""Chat sites on loopback: real front ends, and pages that each show one fault."""
