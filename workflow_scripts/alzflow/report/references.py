"""The sources that a methods paragraph cites, by the name under which it cites them."""

REFERENCES = {
    "snakemake": "Mölder et al. (2021). Sustainable data analysis with Snakemake. "
    "F1000Research 10:33. doi:10.12688/f1000research.29032.2",
    "scikit-learn": "Pedregosa et al. (2011). Scikit-learn: Machine Learning in Python. "
    "Journal of Machine Learning Research 12:2825.",
    "n4": "Tustison et al. (2010). N4ITK: improved N3 bias correction. "
    "IEEE Transactions on Medical Imaging 29:1310. doi:10.1109/TMI.2010.2046908",
    "template": "Fonov et al. (2011). Unbiased average age-appropriate atlases for pediatric "
    "studies. NeuroImage 54:313. doi:10.1016/j.neuroimage.2010.07.033",
    "greedy": "Yushkevich et al. (2016). Fast automatic segmentation of hippocampal subfields and "
    "medial temporal lobe subregions in 3 Tesla and 7 Tesla T2-weighted MRI. "
    "Alzheimer's & Dementia 12:P126. doi:10.1016/j.jalz.2016.06.205",
    "syn": "Avants et al. (2008). Symmetric diffeomorphic image registration with "
    "cross-correlation. Medical Image Analysis 12:26. doi:10.1016/j.media.2007.06.004",
    "intervals": "Nadeau and Bengio (2003). Inference for the generalization error. "
    "Machine Learning 52:239. doi:10.1023/A:1024068626366",
    "combat": "Johnson, Li and Rabinovic (2007). Adjusting batch effects in microarray expression "
    "data using empirical Bayes methods. Biostatistics 8:118. doi:10.1093/biostatistics/kxj037",
    "aal": "Tzourio-Mazoyer et al. (2002). The AAL atlas. doi:10.1006/nimg.2001.0978",
    "aicha": "Joliot et al. (2015). The AICHA atlas. Journal of Neuroscience Methods 254:46. "
    "doi:10.1016/j.jneumeth.2015.07.013",
    "brainnetome": "Fan et al. (2016). The Brainnetome atlas. Cerebral Cortex 26:3508.",
    "desikan": "Desikan et al. (2006). The Desikan-Killiany atlas. NeuroImage 31:968. "
    "doi:10.1016/j.neuroimage.2006.01.021",
    "harvardoxford": "The Harvard-Oxford atlas, as distributed with FSL.",
    "neuromorphometrics": "The Neuromorphometrics atlas. Scans from the OASIS project; labels "
    "provided by Neuromorphometrics, Inc. under academic subscription.",
}
