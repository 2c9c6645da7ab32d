/* Operators' builds find the SDK by this file. */
#ifndef NPUSHIM_OPBASE_EXPORT_H
#define NPUSHIM_OPBASE_EXPORT_H

#define OPBASE_API __attribute__((visibility("default")))

#endif
