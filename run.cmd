@echo off
rem Sets up whatever is missing, then starts nbgui.
rem   run [ARGS]           the same as `nbgui [ARGS]`
rem   run --camera [ARGS]  the same, adding Qt Multimedia for the Camera view; it stays installed
rem   run test [ARGS]      the tests; ARGS go to pytest
rem   run package          the installer, into dist
rem   run lint             ruff, mypy and import-linter
setlocal DisableDelayedExpansion
set "venv=%~dp0.venv"
if exist "%venv%\Scripts\pip.exe" goto launch

set "new_enough=import sys; sys.exit(sys.version_info < (3, 11))"
set "python=py -3"
call %python% -c "%new_enough%" >nul 2>nul && goto create
set "python=python"
call %python% -c "%new_enough%" >nul 2>nul && goto create
echo nbgui needs Python 3.11 or later: get it from python.org. 1>&2
exit /b 2

:create
call %python% -m venv --clear "%venv%" || exit /b 2

:launch
"%venv%\Scripts\python.exe" -P "%~dp0tools\run.py" %*
exit /b %errorlevel%
