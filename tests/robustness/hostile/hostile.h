/* Seeded hostile arguments for the whole C ABI. arguments.rules says which parameter gets which.
 *
 * Hostile is what a library can detect: nulls, any number, and handles that are stale or of another kind.
 * Host memory is never shorter than a call may assume, since no runtime survives that. */
#ifndef HOSTILE_H
#define HOSTILE_H

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "acl/acl.h"
#include "aclnn/acl_meta.h"
#include "hccl/hccl.h"
#include "npushim.h"
#include "npushim/hccl_tiling.h"

#define COUNT(array) (sizeof(array) / sizeof *(array))
#define PICK(array) ((array)[draw(COUNT(array))])
/* One of some strings, in memory that a call may also write. */
#define ONE_OF(...) writable(PICK(((const char *[]){__VA_ARGS__})))

enum { MOST_THREADS = 4, SLOTS = 4, MIB = 1 << 20 };

/* The generated calls. */
typedef struct {
    const char *name;
    /* Says whether the call succeeded. */
    bool (*call)(void);
    bool is_simulated;
} function;
extern const function functions[];
extern const size_t function_count;

/* hostile.c. Both count the successes. */
bool attempt(const function *function);
void attempt_each(const char *part_of_name);

/* values.c: numbers and host memory. */
extern _Thread_local uint64_t random_state;
unsigned draw(unsigned bound);
/* Small enough for host memory from this file, or beyond any address space. */
uint64_t any_number(void);
/* A few, or beyond any address space. */
uint64_t any_length(void);
/* Around the limits of 32 and 64 bits. */
int64_t extreme(void);
int64_t usually(int64_t value);
double any_real(void);
/* Zeroed at its start, and long enough for any array of `any_number` elements. It lasts for the next 15 too. */
void *scratch(void);
void *any_zeros(void);
/* Small 32-bit numbers. */
void *words(void);
void *any_words(void);
int64_t *dimensions(void);
int64_t *any_dimensions(void);
void *any_host_memory(void);
char *writable(const char *text);
char *any_text(void);
void (*any_callback(void))(void);
void write_file(const char *path, const char *text);

/* handles.c: what calls have given out, by C type. Threads of one owner share it, so it goes stale at any time. */
extern _Thread_local unsigned owner;
void **slots_of(unsigned owner, const char *type);
void **slot(const char *type);
void *any_slot(const char *type);
bool keep(const char *type, void *handle);
void *any_handle(const char *type);

/* acl.c. Each prepare function gives the next calls something real to work on. */
void prepare_device(int device);
void prepare_acl(void);
/* On each stream that has a slot. */
void begin_captures(void);
void replay_captures(void);
void abort_all_tasks(void);
/* Device memory that holds zeros, small indices, floats or noise, with half a MiB of room. */
void *buffer(void);
void *any_buffer(void);
/* In or near any kind of memory that calls have given out. */
void *any_address(void);
void *any_physical_properties(void);
void *any_pool_properties(void);
void *any_access(void);
const npushim_launch *any_launch(void);
int32_t hostile_kernel(const npushim_launch *launch, void *user_data);
void hostile_exception_callback(aclrtExceptionInfo *info);

/* libraries.c */
void prepare_libraries(void);
/* A path in the test's own directory, or one that cannot be written. */
char *any_output_path(void);
uint32_t any_queue(void);
void *any_queue_attribute(void);
void *any_random_task(void);
void *any_dumped_tensor(void);
void *any_event_attributes(void);
aclmdlRICondTaskParams any_condition_task(void);
/* An array of six handles of the type. */
void *any_handles(const char *type);

/* dvpp.c */
void prepare_dvpp(void);
/* A JPEG or a PNG file in host memory, with at least FILE_BYTES of room. */
enum { FILE_BYTES = 4096 };
void *any_image_file(bool is_png);
/* The same in device memory. */
void *any_device_file(bool is_png);
/* The counts of a batch of one picture, and an array of as many handles as counts may add up to. */
uint32_t *any_area_counts(void);
void *any_batch_handles(const char *type);
/* It lasts, since a task writes it. */
uint32_t *any_encoded_size(void);

/* operators.c. It calls the two phases of an operator, the second of which follows `first` in `functions`. */
bool attempt_operator(const function *first);
aclOpExecutor **plan_executor(void);
uint64_t *plan_workspace_size(void);
aclOpExecutor *planned_executor(void);
uint64_t planned_workspace_size(void);
void *any_workspace(void);
aclTensor *any_operand(const char *name);
aclTensor *any_factor(const char *name);
aclTensorList *any_operands(const char *name);
aclScalar *any_scalar(void);
aclScalarList *any_scalars(void);
aclIntArray *any_integers(void);
aclIntArray *any_sizes(int64_t least);
aclBoolArray *any_mask(void);
aclDataType any_element_type(void);
int64_t any_integer(void);
int64_t theme_size(unsigned dimension);

/* hccl.c */
enum { BLOCK = 5 };
extern _Thread_local uint32_t own_rank, rank_count;
void prepare_lone_rank(void);
void prepare_rank(HcclComm communicator);
void end_groups(void);
void exchange_with_neighbour(void);
bool retire_all(HcclComm *communicators, uint32_t count);
void destroy_communicators_of(unsigned owner);
void destroy_all_communicators(void);
HcclComm *any_communicator_slot(void);
HcclCommConfig *any_communicator_config(void);
char *any_communicator_name(void);
HcclRootInfo *any_root_info(void);
HcclSendRecvItem *any_batch(void);
void *any_ranks(void);
uint64_t any_count(void);
void *any_counts(void);
void *any_displacements(void);

/* mc2.c */
void prepare_kernel_client(HcclComm communicator, aclrtStream stream);
/* Commits the task and waits for it, in a hostile way. */
bool drive_task(void *client, int8_t task);
void *any_client(void);
int8_t any_task(void);
uint32_t any_task_type(void);
size_t any_task_offset(void);
void *any_tiling(void);
void *any_blob(size_t offset);
hccl_tiling_config *any_tiling_config(void);
void *any_writes(void);

/* houmo.c */
void prepare_houmo(void);
void *any_houmo_address(void);
tcim_model_source *any_model_source(void);
tcim_load_options *any_load_options(void);
tcim_tensor_part *any_tensor_parts(void);
tcim_reset_callback *any_reset_callback(void);
tcim_log_handler *any_log_handler(void);

/* offline.c */
void write_offline_models(void);
const char *any_model_path(void);
/* Sets `model_size`. */
void *any_model_bytes(void);
extern _Thread_local size_t model_size;
uint32_t any_model(void);
aclmdlDesc *any_model_description(void);
aclmdlDataset *any_model_dataset(void);

#endif
