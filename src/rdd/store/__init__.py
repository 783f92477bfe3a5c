"""What a clone remembers: reviews, receipts, trust and the kill switch."""
