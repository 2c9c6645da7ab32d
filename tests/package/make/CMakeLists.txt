# What `make` writes, and what it leaves alone.
run_test(make COMMAND bash "${CMAKE_CURRENT_SOURCE_DIR}/make.sh" ENVIRONMENT "SDK=${SDK}")
