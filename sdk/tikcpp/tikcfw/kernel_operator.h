// The API of Ascend C for Atlas A2 and A3. Each call hands an instruction to npushim's simulator.
#pragma once

#ifndef __CCE__
#error kernel_operator.h is for sources that bisheng compiles as Ascend C; name the file .asc, or pass -x asc
#endif

#include <npushim/copies.h>
#include <npushim/cube.h>
#include <npushim/debug.h>
#include <npushim/hccl.h>
#include <npushim/library.h>
#include <npushim/normalization.h>
#include <npushim/queues.h>
#include <npushim/rearrange.h>
#include <npushim/reduce.h>
#include <npushim/scalar.h>
#include <npushim/sync.h>
#include <npushim/vector.h>
