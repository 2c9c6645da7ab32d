# The other names that the vendor's tree has for its directories and files.
links += lib=lib64 devlib=lib64 bin/setenv.bash=../set_env.sh
links += $(CPU)-linux/bin=../bin $(CPU)-linux/devlib=../lib64 $(CPU)-linux/include=../include $(CPU)-linux/lib64=../lib64
links += runtime/include=../include runtime/lib64=../lib64 runtime/version.info=../share/info/runtime/version.info
links += compiler/include=../include compiler/lib64=../lib64 compiler/version.info=../share/info/compiler/version.info
links += opp/version.info=../share/info/opp/version.info
