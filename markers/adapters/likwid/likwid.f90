! The marker interface of LIKWID, served by tallymark. The module holds interfaces only, so any
! compiler can build its own likwid.mod from this file and link the same library.
module likwid
  implicit none

  interface
    subroutine likwid_markerInit()
    end subroutine

    subroutine likwid_markerThreadInit()
    end subroutine

    subroutine likwid_markerNextGroup()
    end subroutine

    subroutine likwid_markerClose()
    end subroutine

    subroutine likwid_markerRegisterRegion(name)
      implicit none
      character(len=*), intent(in) :: name
    end subroutine

    subroutine likwid_markerStartRegion(name)
      implicit none
      character(len=*), intent(in) :: name
    end subroutine

    subroutine likwid_markerStopRegion(name)
      implicit none
      character(len=*), intent(in) :: name
    end subroutine

    subroutine likwid_markerResetRegion(name)
      implicit none
      character(len=*), intent(in) :: name
    end subroutine

    subroutine likwid_markerWriteFile(path)
      implicit none
      character(len=*), intent(in) :: path
    end subroutine

    subroutine likwid_markerGetRegion(name, count, values, seconds, calls)
      implicit none
      character(len=*), intent(in) :: name
      integer, intent(inout) :: count
      double precision, intent(inout) :: values(*)
      double precision, intent(out) :: seconds
      integer, intent(out) :: calls
    end subroutine
  end interface
end module
