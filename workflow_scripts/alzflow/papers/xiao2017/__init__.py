"""Xiao et al. 2017: VBM clusters and texture, with covariance-guided SVM-RFE."""
