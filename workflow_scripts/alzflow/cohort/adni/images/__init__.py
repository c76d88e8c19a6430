"""Which of a download's series are each visit's T1 and FDG-PET."""
