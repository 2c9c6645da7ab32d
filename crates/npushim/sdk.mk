# The other names that the vendor's tree has for its directories and files.
links += lib=lib64 devlib=lib64 bin/setenv.bash=../set_env.sh
links += $(CPU)-linux/bin=../bin $(CPU)-linux/devlib=../lib64 $(CPU)-linux/include=../include $(CPU)-linux/lib64=../lib64
links += runtime/include=../include runtime/lib64=../lib64 runtime/version.info=../share/info/runtime/version.info
links += compiler/include=../include compiler/lib64=../lib64 compiler/version.info=../share/info/compiler/version.info
links += opp/version.info=../share/info/opp/version.info
links += $(foreach name,acllib fwkacllib,$(name)/include=../include $(name)/lib64=../lib64)
links += pkg_inc=include $(CPU)-linux/pkg_inc=../include toolkit/version.info=../share/info/toolkit/version.info
links += $(CPU)-linux/ascend_toolkit_install.info=../share/info/toolkit/install.info
# What a program links in place of the libraries, when it is built where no card is.
links += $(foreach name,libnpushim.so $(notdir $(filter lib64/%.so,$(libraries))),lib64/stub/$(name)=../$(name))
