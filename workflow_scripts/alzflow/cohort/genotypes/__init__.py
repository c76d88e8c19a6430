"""PLINK sets and VCF files -> allele counts at the SNPs of candidate genes."""
