#include "geo/geo.h"

const long geo::kKmPerDegree = 111;
