package proc

import (
	"os/exec"
	"sync"
	"syscall"
	"unsafe"

	"golang.org/x/sys/windows"
)

// family is a child and all that it starts: one job object. Windows ends the
// job when its handle closes, which the agent's death does too.
type family struct {
	job  windows.Handle
	once sync.Once
}

func startFamily(child *exec.Cmd) (*family, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return nil, err
	}
	f := &family{job: job}
	// Suspended, so that it starts nothing before it is in the job.
	child.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP}
	if err := child.Start(); err != nil {
		f.kill()
		return nil, err
	}
	if err := f.adopt(child.Process.Pid); err != nil {
		_ = child.Process.Kill()
		_ = child.Wait()
		f.kill()
		return nil, err
	}
	return f, nil
}

// adopt puts a suspended process in the job and lets it run.
func (f *family) adopt(pid int) error {
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE
	_, err := windows.SetInformationJobObject(f.job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return err
	}
	process, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, uint32(pid))
	if err != nil {
		return err
	}
	defer windows.Close(process)
	if err := windows.AssignProcessToJobObject(f.job, process); err != nil {
		return err
	}
	if status, _, _ := windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess").Call(uintptr(process)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// terminate does nothing: on Windows, closed input is the only request to end.
func (*family) terminate() {}

// kill ends the family, once.
func (f *family) kill() { f.once.Do(func() { windows.Close(f.job) }) }
