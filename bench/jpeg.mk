LIBJPEG := $(shell printf '\043include <stdio.h>\n\043include <jpeglib.h>\n' | $(CC) -E - 2>/dev/null | grep -q jpeg_mem_dest && echo yes)

jpeg:
ifdef LIBJPEG
	$(BUILD_C) -DENABLE_DVPP_INTERFACE jpeg.c -o $(OUT)/jpeg -lascendcl -lacl_dvpp -ljpeg -lm
	$(OUT)/jpeg
else
	echo "Two rows need libjpeg-turbo: install libjpeg-dev."
endif
