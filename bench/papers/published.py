"""Tables 2 and 3 of Yan, Wang, Li, Chu and Guo (2021), doi:10.2991/ijcis.d.201102.002."""

METHODS = ("COP-k-means", "COSC", "Semi-AP", "SSDPC")
#: For each set, the methods' mean accuracies and their aligned ranks.
TABLES = {
    "Ambulances": ((0.4512, 0.3967, 0.4261, 0.5970), (40, 74, 60, 3)),
    "Aquarium": ((0.4344, 0.3989, 0.4055, 0.6505), (55, 75, 71, 1)),
    "Balloon": ((0.4536, 0.3796, 0.4589, 0.5530), (33, 77, 31, 13)),
    "Bed": ((0.4468, 0.4314, 0.4337, 0.5680), (45, 56, 52, 11)),
    "Birthdaycake": ((0.5004, 0.3820, 0.4923, 0.5599), (26, 78, 29, 19)),
    "Blog": ((0.4467, 0.4340, 0.4060, 0.5883), (44, 51, 69, 5)),
    "Boat": ((0.4288, 0.4260, 0.4097, 0.5718), (47, 49, 64, 7)),
    "Bonsai": ((0.3978, 0.3973, 0.4321, 0.5608), (62, 65, 37, 6)),
    "Bread": ((0.4660, 0.4546, 0.4460, 0.5786), (43, 48, 57, 12)),
    "Bugat": ((0.4418, 0.4206, 0.4011, 0.5808), (42, 58, 68, 4)),
    "Building": ((0.5568, 0.4617, 0.4651, 0.6422), (24, 73, 70, 8)),
    "Bus": ((0.4700, 0.4163, 0.4293, 0.5522), (30, 66, 54, 17)),
    "Butterflytattoo": ((0.6070, 0.3737, 0.5680, 0.6347), (21, 79, 25, 16)),
    "Cactus": ((0.4868, 0.4132, 0.4771, 0.5929), (32, 76, 38, 9)),
    "Credit approval": ((0.6162, 0.5868, 0.5619, 0.6446), (27, 39, 59, 22)),
    "Vertebral column": ((0.6955, 0.6448, 0.6697, 0.7177), (28, 53, 35, 23)),
    "Vista": ((0.4426, 0.3930, 0.4464, 0.5601), (41, 72, 36, 10)),
    "Vistawallpaper": ((0.4451, 0.4126, 0.4606, 0.5603), (46, 67, 34, 15)),
    "Voituretuning": ((0.4207, 0.4354, 0.4243, 0.5994), (63, 50, 61, 2)),
    "Congressional voting records": ((0.8678, 0.5460, 0.8618, 0.8805), (18, 80, 20, 14)),
}
#: The three sets that can still be had: their names there, and the deviation of SSDPC's accuracy.
SETS = {
    "vertebral_2c": ("Vertebral column", 0.0671),
    "house_votes": ("Congressional voting records", 0.0184),
    "credit_approval": ("Credit approval", 0.0268),
}
#: As printed.
T, SSDPC_MEAN = 43.82, 0.5797
