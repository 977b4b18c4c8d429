#pragma once

#include "lib/report/pictures.h"
